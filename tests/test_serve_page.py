import pytest
from playwright.sync_api import expect
from serving import TOKEN, served_in_thread

from sentiport.server.app import build_app

SLOW = {"timeout": 120_000}
SURVEY = """when,<b>Your meal?</b>,Your room?
01/02/2026,The soup was dreadful and cold.,The bed was lovely and soft.
03/02/2026,The steak was awful and tough.,The view was superb all day.
"""


@pytest.fixture(scope="module")
def url(starter):
    with served_in_thread(build_app(starter, TOKEN)) as http:
        yield str(http.base_url)


@pytest.fixture
def page(browser, url):
    """The page, signed in. The test fails if a script errs or anything comes from elsewhere."""
    context = browser.new_context(http_credentials={"username": "", "password": TOKEN})
    faults = []
    context.on("weberror", lambda fault: faults.append(fault.error))
    context.on("dialog", lambda dialog: faults.append(dialog.message))
    context.on("request", lambda r: r.url.startswith((url, "data:")) or faults.append(r.url))
    page = context.new_page()
    page.goto(url)
    yield page
    context.close()
    assert faults == []


def test_a_pasted_review_is_highlighted_as_text(page):
    text = "😀 The lens is superb but the strap is dreadful. <img src=x onerror=alert(1)>"
    page.get_by_label("Try one review").fill(text)
    page.click("text=Highlight it")
    assert page.inner_text("#answer .passage") == text
    assert page.locator("mark.positive").first.inner_text() == "lens"
    assert page.locator("mark.negative").first.inner_text() == "strap"

    page.get_by_label("Try one review").fill(" ")
    page.click("text=Highlight it")
    expect(page.locator("#refusal")).to_contain_text("empty")
    assert page.locator("mark").count() == 0


def test_a_dropped_file_asks_for_its_column_and_date_order(page):
    dropped = page.evaluate_handle(
        """content => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([content], "survey.csv"));
            return transfer;
        }""",
        SURVEY,
    )
    page.dispatch_event("#drop", "drop", {"dataTransfer": dropped})
    expect(page.get_by_role("progressbar")).to_be_visible()
    problem = page.locator("#problem")
    expect(problem).to_contain_text("which column holds the reviews. Choose below.", **SLOW)
    page.get_by_label("<b>Your meal?</b> The soup").check()
    page.click("text=Analyse with these choices")

    expect(problem).to_contain_text("the month comes first. Choose below.", **SLOW)
    assert "--" not in page.inner_text("#analysis")
    page.get_by_label("01/02/2026 means").select_option("1 February")
    page.click("text=Analyse with these choices")
    expect(page.locator("#stage")).to_have_text("Done: 2 of 2 rows analysed.", **SLOW)
    expect(problem).to_be_hidden()
    page.set_viewport_size({"width": 360, "height": 700})
    page.click("summary")
    assert page.evaluate("document.documentElement.scrollWidth") == 360

    page.reload()
    with page.expect_download() as download:
        page.click("text=mentions.csv")
    mentions = download.value.path().read_text("utf-8")
    assert ("soup" in mentions, "bed" in mentions) == (True, False)
    with page.expect_popup() as popup:
        page.click("text=Open the report")
    assert "1 Feb 2026 to 3 Feb 2026" in popup.value.inner_text("header")
    popup.value.wait_for_load_state()
    popup.value.locator("#fix .count").first.click()
    expect(popup.value.locator("dialog")).to_be_visible()

    with page.expect_response(lambda response: response.request.method == "DELETE"):
        page.click("text=Remove")
    assert popup.value.reload().status == 404


def test_a_bad_file_gets_its_reason(page):
    page.set_input_files("#file", {"name": "r.csv", "mimeType": "text/csv", "buffer": b"\n"})
    expect(page.locator("#problem")).to_contain_text("r.csv holds no reviews", **SLOW)
    expect(page.locator("#results")).to_be_hidden()


def test_the_api_docs_need_no_other_host(page):
    page.click("text=the API")
    expect(page.locator(".opblock-summary-path")).to_have_text(["/predict", "/health"], **SLOW)
