"""The folders that browsers and services make themselves.

They say where a link is shown, or whether it was read, and not what it is about.
"""

import re
from collections.abc import Mapping

from acird.formats.field_names import plain_name

_MARKS = {"personal_toolbar_folder", "unfiled_bookmarks_folder"}
_READING_LIST = "com.apple.ReadingList"
# Nobody would give a subject one of these names. One line a language.
_BROWSERS = """
Bookmarks Bar|Bookmarks Toolbar|Bookmarks Menu|Other Bookmarks|Mobile Bookmarks|Unsorted Bookmarks
Favorites Bar|Other Favorites|Mobile Favorites|Favourites Bar|Other Favourites|Mobile Favourites
Synced Bookmarks|Speed Dial|Unlabeled|Imported|Imported Bookmarks|Tab Group Favorites
書籤列|書籤工具列|書籤選單|其他書籤|行動版書籤|行動書籤|我的最愛列|其他我的最愛|行動我的最愛|已匯入
书签栏|书签工具栏|书签菜单|其他书签|移动设备书签|移动设备上的书签|收藏夹栏|其他收藏夹|移动收藏夹|已导入
ブックマークバー|ブックマークツールバー|ブックマークメニュー|その他のブックマーク|他のブックマーク
モバイルのブックマーク|お気に入りバー|その他のお気に入り|モバイルのお気に入り
북마크바|북마크 도구 모음|북마크 메뉴|기타 북마크|모바일 북마크|즐겨찾기 모음|기타 즐겨찾기|모바일 즐겨찾기
Lesezeichenleiste|Lesezeichen-Symbolleiste|Lesezeichenmenü|Weitere Lesezeichen|Andere Lesezeichen
Mobile Lesezeichen|Favoritenleiste|Weitere Favoriten|Andere Favoriten|Mobile Favoriten
Barre de favoris|Barre des favoris|Barre personnelle|Barre de signets|Menu des marque-pages
Menu Signets|Menu des signets|Autres favoris|Autres marque-pages|Favoris sur mobile|Favoris mobiles
Marque-pages des appareils mobiles|Marque-pages mobiles
Barra de marcadores|Barra de favoritos|Menú Marcadores|Menú de marcadores|Otros marcadores
Otros favoritos|Marcadores del móvil|Marcadores móviles|Favoritos móviles
Outros favoritos|Outros marcadores|Favoritos de dispositivos móveis|Menu Favoritos|Menu de favoritos
Barra dei preferiti|Barra dei segnalibri|Menu Segnalibri|Altri preferiti|Altri segnalibri
Preferiti su disp. mobili|Segnalibri da dispositivi mobili
Bladwijzerbalk|Bladwijzermenu|Andere bladwijzers|Mobiele bladwijzers|Overige favorieten
Панель закладок|Панель избранного|Меню закладок|Другие закладки|Мобильные закладки|Другое избранное
Kirjanmerkkipalkki|Kirjanmerkkivalikko|Muut kirjanmerkit|Mobiilikirjanmerkit|Muut suosikit
Bokmärkesfältet|Bokmärkesmeny|Övriga bokmärken|Andra bokmärken|Mobila bokmärken
Bogmærkemenu|Andre bogmærker|Bokmerkemeny|Andre bokmerker
Pasek zakładek|Menu zakładek|Inne zakładki|Pozostałe zakładki|Zakładki mobilne
"""
# Safari's, which in another browser could be somebody's own.
_SAFARI = """
Favorites|Favourites|Reading List|個人收藏|喜好項目|常用網站|閱讀列表|个人收藏|阅读列表|お気に入り|リーディングリスト
즐겨찾기|읽기 목록|Favoriten|Leseliste|Favoris|Liste de lecture|Favoritos|Lista de lectura|Preferiti
Elenco lettura|Favorieten|Избранное|Suosikit|Favoriter|Favoritter|Ulubione|Oblíbené|Favoriler
Kedvencek|Улюблене|Αγαπημένα|Favorit|รายการโปรด|Mục ưa thích|المفضلة|מועדפים
"""
_IMPORTED = re.compile(r"Imported (?:from .*|\(\d+\))", re.IGNORECASE)
# By a word of the export's title.
_SERVICES = {
    "pocket": {"unread", "readarchive", "archive"},
    "instapaper": {"unread", "archive", "starred", "liked"},
    "raindrop": {"unsorted"},
    "linkwarden": {"unorganized"},
}
_STATUS_TAGS = ("linkding:", "system:")


def _plain_names(listed: str) -> frozenset[str]:
    return frozenset(map(plain_name, re.split(r"[|\n]", listed.strip())))


_BROWSER_NAMES, _SAFARI_NAMES = _plain_names(_BROWSERS), _plain_names(_SAFARI)


def is_marked_as_own(attributes: Mapping[str, str]) -> bool:
    return not _MARKS.isdisjoint(attributes) or attributes.get("id") == _READING_LIST


def is_own_top_folder(name: str, service: str = "", *, may_be_safaris: bool = False) -> bool:
    plain = plain_name(name)
    if plain in _BROWSER_NAMES or plain in _SERVICES.get(service, ()) or _IMPORTED.fullmatch(name):
        return True
    return may_be_safaris and plain in _SAFARI_NAMES


def service_named_in(title: str) -> str:
    return next((name for name in _SERVICES if name in title.lower()), "")


def is_status_tag(tag: str) -> bool:
    """Tell whether a tag is a service's mark, such as `linkding:bookmarks.archived`."""
    return tag.strip().startswith(_STATUS_TAGS)
