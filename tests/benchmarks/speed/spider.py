"""The baseline of crawling: `spider DELAY FILE URL...` stores bodies, and prints when it was done."""

import sys
import time

import scrapy
from scrapy.crawler import CrawlerProcess


class Bodies(scrapy.Spider):
    name = "bodies"

    def parse(self, response):
        yield {"url": response.url, "html": response.text}
        Bodies.last_stored_at = time.time()


if __name__ == "__main__":
    delay, path, *urls = sys.argv[1:]
    # Politeness as ACIRD's; the rest as Scrapy advises for broad crawls.
    settings = {
        "ROBOTSTXT_OBEY": True,
        "DOWNLOAD_DELAY": float(delay),
        "RANDOMIZE_DOWNLOAD_DELAY": False,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 1 if float(delay) else 8,
        "CONCURRENT_REQUESTS": 400,
        "COOKIES_ENABLED": False,
        "HTTPPROXY_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
        "LOG_LEVEL": "ERROR",
        "FEEDS": {path: {"format": "jsonlines", "encoding": "utf-8"}},
    }
    process = CrawlerProcess(settings)
    process.crawl(Bodies, start_urls=urls)
    process.start()
    print(Bodies.last_stored_at)
