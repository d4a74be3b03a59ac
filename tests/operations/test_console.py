import pytest
from playwright.sync_api import expect

from tests.support.stack import draw
from tests.support.waiting import wait_until

HOSTILE = "<img src=x onerror=document.title='owned'>.png"
expect.set_options(timeout=60_000)


@pytest.fixture
def page(browser, service):
    """Fails the test on a script error, or on a request to anywhere but the service."""
    page, faults = browser.new_page(), []
    page.on("pageerror", faults.append)
    page.on(
        "request",
        lambda request: request.url.removeprefix("blob:").startswith(service.url) or faults.append(request),
    )
    yield page
    page.close()
    assert not faults


def open_folder(page, service, name):
    page.goto(f"{service.url}/console#token={service.token}")
    page.get_by_role("link", name=name, exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(name)


def test_the_gallery_fills_in_and_names_stay_text(page, service):
    (service.root / "<b>live & 100%#").mkdir()
    open_folder(page, service, "<b>live & 100%#")
    assert service.token not in page.url
    expect(page.get_by_text("Nothing here")).to_be_visible()
    expect(page.get_by_role("link", name="Running tasks")).to_have_attribute("href", "http://127.0.0.1:5555/")

    draw(service.root / "<b>live & 100%#" / HOSTILE)
    tile = page.get_by_role("button", name=HOSTILE)
    expect(tile.locator("img")).to_have_js_property("naturalWidth", 256)
    tile.click()
    expect(page.get_by_role("dialog").get_by_role("heading")).to_have_text(HOSTILE)
    assert page.locator("img[src=x], b").count() == 0
    assert page.title() != "owned"


def test_everything_works_by_keyboard(page, service):
    for name in ("a.png", "b.png"):
        draw(service.root / "keys" / name)
    before = service.wait_for_thumbnails("keys/b.png")
    open_folder(page, service, "keys")
    for key in ("Tab", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    dialog = page.get_by_role("dialog", name="b.png")
    expect(dialog.locator("img")).to_have_count(2)
    expect(dialog).to_contain_text("FIT")

    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    expect(dialog.get_by_role("status")).to_have_text("Regenerated.")
    wait_until(lambda: service.listed("keys/b.png") != before)
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="b.png")).to_be_focused()


def test_a_file_without_thumbnails_says_why(page, service):
    draw(service.root / "why/huge.png", size=(2100, 2100))
    (service.root / "why/words.png").write_text("words")
    open_folder(page, service, "why")
    for name, reason in [("huge.png", "MAX_DECODED_PIXELS"), ("words.png", "cannot be converted")]:
        page.get_by_role("button", name=name).click()
        expect(page.get_by_role("status")).to_contain_text(reason)
        with page.expect_response("**/console/api/diagnosis?*"):
            page.get_by_role("button", name="Regenerate").click()
        expect(page.get_by_role("status")).to_contain_text(reason)
        page.get_by_role("button", name="Close").click()


def test_a_large_folder_is_paged(page, service):
    (service.root / "many").mkdir()
    for number in range(130):
        (service.root / f"many/{number:03}.txt").touch()
    open_folder(page, service, "many")
    for button, first, shown in [("Next", "060", 60), ("Next", "120", 10), ("Previous", "060", 60)]:
        page.get_by_role("button", name=button).click()
        expect(page.locator("#files .name").first).to_have_text(f"{first}.txt")
        expect(page.locator("#count")).to_have_text(f"{int(first) + 1}\N{EN DASH}{int(first) + shown} of 130")


def test_a_refused_token_leads_back_to_signing_in(page, service):
    page.goto(f"{service.url}/console/#token=wrong")
    expect(page.get_by_role("alert")).to_contain_text("refused")
    page.get_by_label("Access token").fill(service.token)
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="local")).to_be_visible()


@pytest.mark.parametrize("route", ["overview", "folder", "image", "diagnosis"])
def test_nothing_is_shown_without_a_token_that_storage_accepts(service, route):
    address = service.address(draw(service.root / "private/a.png").relative_to(service.root))
    response = service.http.get(
        f"/console/api/{route}?address={address}", headers={"Authorization": "Bearer no"}
    )
    assert response.status_code == 401


def test_stored_bytes_are_served_only_as_images(service):
    draw(service.root / "served/picture.html", image_format="PNG")
    (service.root / "served/page.png").write_text("<svg onload=alert(1)>")

    def get(name):
        return service.http.get("/console/api/image", params={"address": service.address(f"served/{name}")})

    headers = get("picture.html").headers
    assert (headers["content-type"], headers["x-content-type-options"]) == ("image/png", "nosniff")
    assert (get("page.png").status_code, get("absent.png").status_code) == (415, 404)
