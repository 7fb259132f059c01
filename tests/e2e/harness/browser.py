"""Drives headless Chromium as a reader would: with clicks, keys and the Back button."""

import base64
import os
import shutil
import subprocess

import pytest

# The ratio of WCAG 2 for each visible text, against the first background behind it.
_CONTRASTS = """
const luminance = (colour) => colour.match(/[\\d.]+/g).slice(0, 3).map((each) => each / 255)
    .map((each) => each <= 0.04045 ? each / 12.92 : ((each + 0.055) / 1.055) ** 2.4)
    .reduce((sum, each, index) => sum + each * [0.2126, 0.7152, 0.0722][index], 0);
const behind = (element) => getComputedStyle(element).backgroundColor.startsWith("rgba") ?
    behind(element.parentElement) : getComputedStyle(element).backgroundColor;
return [...document.body.querySelectorAll("*")]
    .filter((each) => each.offsetWidth && [...each.childNodes].some((node) => node.data?.trim()))
    .map((each) => {
      const both = [getComputedStyle(each).color, behind(each)].map(luminance);
      return [(Math.max(...both) + 0.05) / (Math.min(...both) + 0.05), each.textContent];
    });"""


class Browser:
    def __init__(self, profile):
        webdriver = pytest.importorskip("selenium.webdriver")
        if not shutil.which("chromedriver"):
            pytest.skip("chromium-driver is not installed")
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for option in ["--headless", "--disable-gpu", "--disable-background-networking",
                       "--disable-component-update", "--disable-sync", "--no-first-run",
                       "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={profile}",
                       *["--no-sandbox"] * (os.geteuid() == 0)]:
            options.add_argument(option)
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
        service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
        self.driver = webdriver.Chrome(service=service, options=options)

    def open(self, page, view="", width=1280, scheme="light"):
        self.driver.get("about:blank")
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False})
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "features": [{"name": "prefers-color-scheme", "value": scheme}]})
        self.driver.get(page.as_uri() + view)

    def value(self, expression):
        """It lets the page draw itself first."""
        return self.driver.execute_async_script(
            "const done = arguments[0];"
            f"requestAnimationFrame(() => setTimeout(() => done({expression})));")

    def texts(self, selector):
        """Of the elements that can be seen."""
        return self.value(f"[...document.querySelectorAll({selector!r})]"
                          ".filter((each) => each.checkVisibility({visibilityProperty: true}))"
                          ".map((each) => each.textContent)")

    def find(self, selector, text=""):
        return self.driver.find_elements("css selector", selector)[next(
            index for index, each in enumerate(self.value(
                f"[...document.querySelectorAll({selector!r})].map((each) => each.textContent)"))
            if text in each)]

    def click(self, selector, text=""):
        """On its top left corner, as a tile's middle belongs to the tiles inside it."""
        element = self.find(selector, text)
        x, y = self.driver.execute_script(
            "arguments[0].scrollIntoView({block: 'nearest'});"
            "const box = arguments[0].getClientRects()[0]; return [box.x + 4, box.y + 6];", element)
        for kind in ("mousePressed", "mouseReleased"):
            self.driver.execute_cdp_cmd("Input.dispatchMouseEvent", {
                "type": kind, "x": x, "y": y, "button": "left", "clickCount": 1})

    def press(self, *keys):
        """Keys by Selenium's names, as "TAB". Gives the text of what then has the focus."""
        from selenium.webdriver import ActionChains, Keys
        ActionChains(self.driver).send_keys(*(getattr(Keys, key) for key in keys)).perform()
        return self.value("document.activeElement.textContent")

    def worst_contrast(self):
        return min(self.driver.execute_script(_CONTRASTS))

    def printed_text(self):
        pdf = base64.b64decode(self.driver.execute_cdp_cmd("Page.printToPDF", {})["data"])
        return subprocess.run(["pdftotext", "-", "-"], input=pdf, capture_output=True,
                              check=True).stdout.decode()

    def errors(self):
        return [each["message"] for each in self.driver.get_log("browser")]
