"""The web app's forms, sent as its scripts send them but without a browser."""

import lxml.html
from fastapi.testclient import TestClient
from selectolax.lexbor import LexborHTMLParser

from acird_services.gateway.app import create_app


class Screens:
    def __init__(self, system, *, is_open=True):
        app = create_app(system, is_open=is_open)
        headers = {"X-Requested-With": "fetch", "Accept": "text/html"}
        self.client = TestClient(app, "http://localhost", headers=headers, follow_redirects=False)

    def text(self, path):
        return words_of(self.client.get(path))

    def form(self, shown, xpath):
        """The address and fields of a form on a screen, which is a path or an answer."""
        response = self.client.get(shown) if isinstance(shown, str) else shown
        form = lxml.html.fromstring(response.text).xpath(xpath)[0]
        fields = {}
        for name, value in form.form_values():
            fields.setdefault(name, []).append(value)
        return form.action, fields

    def send(self, form, **fields):
        address, own = form
        return self.client.post(address, data=own | fields)

    def answer(self, question, label):
        address, fields = self.form(question, "//*[@id='question']//form")
        [button] = lxml.html.fromstring(question.text).xpath(
            "//*[@id='question']//button[contains(., $label)]", label=label
        )
        fields.setdefault(button.get("name"), []).append(button.get("value"))
        return self.client.post(address, data=fields)

    def undo(self, done):
        return self.client.post(f"/actions/{done.json()['action']}/undo")


def words_of(response):
    """The words of a screen, or of the notice that an action gave."""
    is_action = response.headers["content-type"].startswith("application/json")
    html = response.json()["notice"] if is_action else response.text
    return " ".join(lxml.html.fromstring(html).text_content().split())


def texts_at(response, selector):
    found = LexborHTMLParser(response.text).css(selector)
    return [" ".join(each.text(separator=" ").split()) for each in found]
