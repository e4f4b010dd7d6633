"""The report in Chromium, opened from a file as its readers open it."""

import json
import os
import shutil
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from minutebook.storage.records.pack import Item, ItemChange, Kind, Pending, PurposeChange, Who
from tests.features.report.test_page import decision, report

pytestmark = pytest.mark.slow
OLD = decision(1, "Builds run on Jenkins.", topic="CI")
ITEMS = [
    OLD,
    decision(2, "Refunds need **two** people.", topic="Payments", why="The café's auditor asked."),
    decision(3, "周会改到周三。", context="It clashed with payroll."),
    decision(12, "Builds run on Buildkite.", topic="CI", replaces=(1,)),
    Item(Kind.QUESTION, 1, "Who pays for builds?"),
]
EVERYTHING = ["D12", "D2", "D3", "P7", "Q1", "D1", "r6", "r5", "r4", "r3", "r2", "r1"]


def usual():
    waiting = Pending(7, (ItemChange(None, decision(0, "Cache builds.", topic="CI")),), "Kim", "Lee, who objects")
    return report(*(ItemChange(None, each) for each in ITEMS), ItemChange(OLD, None), pending=[waiting], blocked={7})


@pytest.fixture(scope="module")
def browser():
    chromium, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (chromium and driver):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is missing. Run .ci/chromium.")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    options.set_capability("goog:loggingPrefs", {"performance": "ALL", "browser": "ALL"})
    # Its sandbox does not start as root. No name resolves, so the browser's own requests go nowhere.
    for flag in ("headless", "no-sandbox", "disable-dev-shm-usage", "no-proxy-server"):
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield chrome


@pytest.fixture
def show(browser, tmp_path):
    def show(page, *, scripts=True):
        (file := tmp_path / "report.html").write_text(page.source, "utf-8")
        browser.execute_cdp_cmd("Emulation.setScriptExecutionDisabled", {"value": not scripts})
        browser.get("about:blank")
        for log in ("performance", "browser"):
            browser.get_log(log)
        browser.get(file.as_uri())

    return show


@pytest.fixture
def site():
    """A web server's address, and the paths that it has been asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def find(browser, selector):
    return browser.find_element("css selector", selector)


def visible(browser):
    return browser.execute_script(
        "return [...document.querySelectorAll('article')].filter(each => each.checkVisibility()).map(each => each.id)"
    )


def search(browser, words):
    find(browser, "#words").clear()
    find(browser, "#words").send_keys(words)
    return visible(browser)


def choose(browser, menu, label):
    browser.find_element("xpath", f"//select[@id='{menu}']/option[.='{label}']").click()
    return visible(browser)


def test_search_and_filter(browser, show):
    show(usual())
    assert visible(browser) == EVERYTHING
    assert search(browser, "BUILDS") == ["D12", "P7", "Q1", "D1"]
    assert find(browser, "[role=status]").text == "4 found."
    assert choose(browser, "topic", "CI") == ["D12", "P7", "D1"]
    assert choose(browser, "show", "Agreed") == ["D12"]
    assert not find(browser, "#open").is_displayed()
    find(browser, "#D12 dd a").click()
    assert visible(browser) == EVERYTHING
    assert find(browser, ":target").get_attribute("id") == "D1"

    assert search(browser, "cafe two") == ["D2"]
    assert search(browser, "周三") == search(browser, "payroll") == ["D3"]
    assert "payroll" in find(browser, "#D3").text
    assert search(browser, "d2") == ["D2"]
    assert search(browser, "(.*") == []
    assert find(browser, "[role=status]").text == "Nothing found."
    assert browser.get_log("browser") == []


def test_hostile_text_does_nothing_and_no_request_leaves(browser, show, site):
    address, asked = site
    attack = "document.title='taken'"
    text = (
        f'"></title></style></script><script>{attack}</script><img src="{address}/img" onerror="{attack}">\n\n'
        f"[run](javascript:{attack}) ![picture]({address}/picture) [quote]({address}/ 'a\"onfocus=\"b')\n\n"
        f"<link rel=stylesheet href={address}/css><meta http-equiv=refresh content='0;url={address}/away'>"
    )
    record = dict.fromkeys(("why", "topic", "source", "title", "context"), text)
    changes = ItemChange(None, decision(1, text, paths=(text,), instead_of=(text,), **record)), PurposeChange("", text)
    show(report(*changes, pending=[Pending(1, changes, text, text)], title=text, who=Who(text), blocked={1}))
    assert search(browser, "onerror") == ["D1", "P1"]
    assert browser.title != "taken"
    assert browser.find_elements("css selector", "img, link, body meta, [onerror], [onfocus], main script") == []
    links = browser.execute_script("return [...document.links].map(each => each.getAttribute('href'))")
    assert all(each.startswith(("#", address)) for each in links)
    events = [json.loads(each["message"])["message"] for each in browser.get_log("performance")]
    requests = [each["params"]["request"]["url"] for each in events if each["method"] == "Network.requestWillBeSent"]
    assert [each for each in requests if not each.startswith("data:")] == [browser.current_url]
    # The page's policy would have logged whatever it had to stop.
    assert (asked, browser.get_log("browser")) == ([], [])

    find(browser, "#D1 .lead a[href$='/picture']").click()
    assert asked[0] == "/picture"


def test_it_reads_without_scripts_and_on_a_phone(browser, show):
    phone = {"width": 320, "height": 640, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    show(usual(), scripts=False)
    assert not find(browser, "#search").is_displayed()
    assert visible(browser) == EVERYTHING
    assert "Cache builds." in find(browser, "#blocked").text
    find(browser, "#D3 summary").click()
    assert "payroll" in find(browser, "#D3").text
    assert browser.execute_script("return document.documentElement.scrollWidth") <= phone["width"]
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
