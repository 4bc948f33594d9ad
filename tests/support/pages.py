"""Made-up pages on a few plain subjects."""

import random

SUBJECTS = {
    "Money/Banks": "bank loan mortgage savings interest deposit credit branch overdraft lender",
    "Money/Shops": "shop basket checkout discount delivery groceries retail voucher aisle cashier",
    "Sport/Football": "football goal striker league referee penalty midfield stadium keeper offside",
    "Sport/Sailing": "sailing yacht regatta mast harbour keel rudder anchor skipper spinnaker",
}
FILLER = "today guide people great local week best news help simple and the with for our".split()


def page_on(words, number, classes=(), site="example.test"):
    chance = random.Random(f"{words} {number}")
    own = words.split()
    text = [own[0], *chance.sample(own[1:], 5), *chance.sample(FILLER, 6)]
    chance.shuffle(text)
    return {
        "url": f"http://{site}/{chance.getrandbits(48):x}",
        "title": " ".join(chance.sample(own, 2) + chance.sample(FILLER[:10], 1)).capitalize(),
        "text": " ".join(text) + ".",
        "classes": list(classes),
    }


def filed_pages(count=15, subjects=SUBJECTS):
    return [page_on(SUBJECTS[path], number, [path]) for path in subjects for number in range(count)]


def new_page(path, number=0):
    return page_on(SUBJECTS[path], 1_000 + number)


def html_of(page):
    return f"<!doctype html><title>{page['title']}</title><p>{page['text']}</p>"


def texts(*bodies, classes=()):
    """A page for each text, named urn:test:0 and so on."""
    return [
        {"url": f"urn:test:{n}", "text": body, "classes": list(classes)}
        for n, body in enumerate(bodies)
    ]
