import pytest
from playwright.sync_api import expect

from deploy.sample.site import sample_pages, serve_site
from tests.support.commands import eventually, is_idle
from tests.support.web import click, faults_of, press


def search(page, words):
    page.goto("./")
    page.get_by_role("combobox").fill(words)
    page.keyboard.press("Enter")


def test_a_newcomers_whole_path(web, tmp_path):
    web.configure(learn_delay=0.5)
    client = web.serve()
    page = web.open()
    with serve_site() as site:
        links = "".join(
            "".join(f"<DT><H3>{name}</H3><DL>" for name in each.filed_in.split("/"))
            + f'<DT><A HREF="{site}{each.path}">{each.title}</A>'
            + "</DL>" * len(each.filed_in.split("/"))
            for each in sample_pages()
            if each.filed_in
        )
        (bookmarks := tmp_path / "bookmarks.html").write_text(
            f"<!DOCTYPE NETSCAPE-Bookmark-file-1><DL>{links}</DL>"
        )
        page.goto("./")
        click(page, "Import your first file", "link")
        page.locator("[type=file]").set_input_files(bookmarks)
        expect(page.locator("#preview")).to_contain_text("50 rows: 50 new")
        page.get_by_label("Also crawl").check()
        click(page, "Import")
        expect(page.locator("#progress")).to_contain_text("50 of 50 done")
        eventually(lambda: is_idle(client))

        client.post("/api/v1/queues/fetch/pause")
        click(page, "Add", "link")
        page.get_by_label("Addresses", exact=True).fill(
            "\n".join(site + p.path for p in sample_pages() if not p.filed_in)
        )
        page.get_by_role("button", name="Preview").last.click()
        expect(page.get_by_text("New", exact=True)).to_have_count(13)
        click(page, "Crawl")
        expect(page.locator("#progress")).to_contain_text("0 of 13 done")
        operations = page.context.new_page()
        operations.goto("operations")
        expect(operations.locator("#queue-fetch")).to_have_attribute("data-waiting", "13")
        click(operations, "Resume")
        expect(operations.locator("#queue-fetch")).to_have_attribute("data-waiting", "0")
        expect(page.locator("#progress")).to_contain_text("13 of 13 done")

    eventually(lambda: is_idle(client))
    client.post("/api/v1/queues/learn/pause")
    page.goto("review")
    title = page.locator("#item h2")
    asked = title.inner_text()
    for key, told in (("r", "Rejected"), ("1", "Filed")):
        press(page, key)
        expect(page.locator("#done")).to_contain_text(told)
        press(page, "u")
        expect(page.locator("#done")).to_contain_text("Undone")
        expect(title).to_have_text(asked)
    page.keyboard.press("m")
    page.keyboard.type("astro")
    expect(page.get_by_role("option")).to_contain_text(["Nature › Astronomy"])
    page.keyboard.press("ArrowDown")
    press(page, "Enter")
    expect(page.locator("#done")).to_contain_text("Astronomy")
    search(page, f'"{asked}"')
    expect(page.locator(".hit")).to_contain_text("Nature › Astronomy")

    search(page, "apple")
    page.locator(".tree").get_by_text("Gardening").click()
    expect(page.locator(".hit .chip").first).to_have_text("Nature › Gardening")
    expect(page.locator(".tree")).not_to_contain_text("Baking")
    search(page, "望远镜")
    expect(page.locator("mark", has_text="望遠鏡").first).to_be_visible()
    page.get_by_role("combobox").fill("teles")
    page.get_by_role("option", name="telescope", exact=True).click()
    expect(page).to_have_url("search?q=telescope")


def test_each_role_sees_only_what_it_may_do(learned, web):
    web.require_sign_in()
    sections = {
        "reader": "Search Directory Quality",
        "editor": "Search Directory Add Sources Review Quality",
    }
    for role, names in (sections | {"admin": sections["editor"] + " Operations Access"}).items():
        page = web.open(name=None)
        assert page.goto("directory/2").status == 401
        page.get_by_label("Access token").fill(web.token(role, role))
        click(page, "Sign in")
        expect(page).to_have_url("directory/2")
        expect(page.get_by_label("Sections").get_by_role("link")).to_have_text(names.split())
        expect(page.get_by_text("Edit this class")).to_have_count(int(role != "reader"))
        assert (page.goto("operations").status == 200) == (role == "admin")
        click(page, "Sign out")
        expect(page.get_by_label("Access token")).to_be_visible()


@pytest.mark.once
def test_the_api_reference_is_accessible_and_needs_no_other_host(web):
    page = web.open()
    page.goto("docs")
    expect(page.get_by_text("/api/v1/search").first).to_be_visible()
    assert faults_of(page) == []
