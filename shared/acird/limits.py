"""The stated limits. docs/settings.md lists them for users."""

PAGE_BYTES = 10_000_000
# The sitemap protocol's 50 MB, after decompression.
SITEMAP_BYTES = 52_428_800
FETCH_SECONDS = 30
REDIRECTS = 10
# What one page's scripts may load, and how long that may take at the pace of their hosts.
RENDER_REQUESTS = 200
RENDER_BYTES = 30_000_000
RENDER_SECONDS = 300
URLS_PER_REQUEST = 10_000
URL_CHARACTERS = 8_000
QUERY_CHARACTERS = 2_000
QUERY_BRACKET_LEVELS = 32
SEARCH_RESULTS = 10_000
CLASS_LEVELS = 64
CLASS_NAME_CHARACTERS = 500
TAGS_PER_PAGE = 1_000
TAG_CHARACTERS = 500
REQUEST_BYTES = 64_000_000
# JSON may spell one byte of a page with up to six.
LINE_BYTES = 6 * PAGE_BYTES
# For formats that cannot be read piece by piece: OPML, SKOS, xlsx, a JSON array.
WHOLE_FILE_BYTES = 100_000_000
UPLOAD_BYTES = 1_000_000_000
# All that a zip archive holds, unpacked.
ARCHIVE_BYTES = 2_000_000_000
# How many of a search's pages the web app files, tags or deletes in one action.
CHOSEN_PAGES = 1_000
