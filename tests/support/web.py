"""The web app on a directory, with browser tabs on it. Paths have no leading slash: `review`."""

from contextlib import ExitStack, closing

from axe_playwright_python.sync_playwright import Axe

from acird.storage.catalog import tokens
from acird.storage.catalog.tokens import Role
from tests.support.crawling import change_settings
from tests.support.gateways import running_gateway

PHONE = {"width": 375, "height": 800}


class Web:
    """It starts with the first tab: in this process and without workers, unless `serve` is called.

    Behind a proxy, or after `require_sign_in`, each tab signs in.
    """

    def __init__(self, directory, commands, new_context, port, proxy=None):
        self.directory, self.system, self.commands = directory, directory.system, commands
        self._new_context, self._port, self._proxy = new_context, port, proxy
        self._running, self._tokens = None, {}
        self.url = proxy.url if proxy else f"http://127.0.0.1:{port}"
        if proxy:
            self.configure(public_url=proxy.url)

    def configure(self, **settings):
        change_settings(self.system, **settings)
        self.commands.settings |= {f"ACIRD_{k.upper()}": str(v) for k, v in settings.items()}

    def require_sign_in(self):
        self.configure(require_token=True)

    def start(self):
        self._running = ExitStack()
        is_open = not self.system.settings.needs_sign_in
        self._running.enter_context(running_gateway(self.system, is_open=is_open, port=self._port))

    def serve(self):
        """Run the real `acird serve`, with its workers. Gives an admin's client for its API."""
        self._running = ExitStack()
        client = self._running.enter_context(closing(self.commands.serve(self._port)))
        self._running.callback(self.commands.close)
        if self._proxy:
            client = self._running.enter_context(self._proxy.client())
        client.headers["Authorization"] = f"Bearer {self.token('api')}"
        return client

    def stop(self):
        if self._running:
            self._running.close()

    def token(self, name, role="admin"):
        if name not in self._tokens:
            with self.system.catalog.write() as db:
                self._tokens[name] = tokens.create_token(db, name, Role(role))
        return self._tokens[name]

    def open(self, path=None, *, name="admin", role="admin", **options):
        """A tab in a browser of its own. With `name=None` it does not sign in."""
        if not self._running:
            self.start()
        context = self._new_context(base_url=f"{self.url}/", **options)
        if name and self.system.settings.needs_sign_in:
            form = {"token": self.token(name, role)}
            assert context.request.post("sign-in", form=form, max_redirects=0).status == 303
        page = context.new_page()
        if path is not None:
            page.goto(path)
        return page


def click(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.click()
    # The click may lead to another page, whose script must be there for the next step.
    page.wait_for_load_state()


def press(page, key):
    """Press a key as a person would: too late to be the second half of a double press."""
    page.wait_for_timeout(260)
    page.keyboard.press(key)


def faults_of(page):
    """All that axe finds, and whether the screen is wider than its window."""
    found = Axe().run(page).response["violations"]
    faults = [(page.url, each["id"], each["nodes"][0]["html"]) for each in found]
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        faults.append((page.url, "too wide"))
    return faults
