"""The real fetcher alone, with no jobs, retries or parser."""

import asyncio

from acird_services.crawler.client import Client
from acird_services.crawler.failures import FetchError
from acird_services.crawler.fetcher import Fetcher, Request
from acird_services.crawler.pacer import Pacer
from tests.support.crawling import StubResolver


def fetch_all(system, urls, names=None, **options):
    """Fetch addresses one after another. Each gives a `Fetched` or a `FetchError`."""

    async def run():
        client = Client(system.settings, StubResolver(names))
        fetcher = Fetcher(client, Pacer(system.broker, 0), system.settings.user_agent)
        results = []
        try:
            for url in urls:
                try:
                    results.append(await fetcher.fetch(Request(url, **options)))
                except FetchError as error:
                    results.append(error)
        finally:
            await client.close()
        return results

    return asyncio.run(run())


def fetch(system, url, **options):
    return fetch_all(system, [url], **options)[0]
