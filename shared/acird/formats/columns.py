"""What a table's headings mean, however they are spelled."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from acird.urls import is_web

_HEADINGS = {
    "url": "url urls link links address webaddress href website pageurl linkurl 網址 网址 連結 链接",
    "title": "title pagetitle 標題 标题",
    "name": "name label preflabel classname categoryname iabcategory 名稱 名称",
    "description": "description descriptions summary excerpt definition scopenote 描述 說明 说明 摘要",
    "note": "note notes comment comments 備註 备注 筆記 笔记",
    "classes": "class classes category categories folder folders path classpath categorypath subject "
    "subjects topic topics classid categoryid classuri subjecturi 分類 分类 類別 类别",
    "tags": "tag tags documenttags manualtags 標籤 标签",
    "saved": "saved savedat savedon saveddate datesaved added addedat addedon addeddate dateadded "
    "adddate timeadded bookmarked bookmarkedat 收藏日期 收藏時間 收藏时间 加入日期 加入時間 新增日期 "
    "添加日期 添加时间 儲存日期 保存日期 保存时间",
    "created": "created createdat createdon createddate createdtime datecreated creationdate "
    "建立日期 建立時間 创建日期 创建时间",
    "date": "date datetime time timestamp 日期 時間 时间",
    "text": "text content body 內容 内容",
    "html": "html",
    "rejected": "rejected",
    "model_classes": "modelclasses",
    "id": "id uniqueid code iabcode notation 編號 编号",
    "uri": "uri",
    "parent": "parent parents parentid parentcode parenturi broader 上層 上级",
    "depth": "tier level depth",
}
_ROLES = {heading: role for role, headings in _HEADINGS.items() for heading in headings.split()}
_ROLES |= {"subcategory": "tier2", "subclass": "tier2", "subfolder": "tier2"}
_TIER = re.compile(r"(?:tier|level)(\d{1,2})")
_LABEL = re.compile(r"label[_@]([a-z]{2,3}(?:-[a-z0-9]{2,8})*)", re.IGNORECASE)


@dataclass
class Columns:
    """A table's header: for each role, tier and label language, the places of its columns."""

    width: int
    roles: dict[str, list[int]] = field(default_factory=dict)
    tiers: dict[int, int] = field(default_factory=dict)
    labels: dict[str, int] = field(default_factory=dict)

    def cells(self, row: Sequence[str], *roles: str) -> list[str]:
        """Give the row's filled cells that have one of the roles, in the order of the roles."""
        places = [at for role in roles for at in self.roles.get(role, [])]
        return [row[at] for at in places if at < len(row) and row[at]]

    def cell(self, row: Sequence[str], *roles: str) -> str:
        return next(iter(self.cells(row, *roles)), "")

    def date_cell(self, row: Sequence[str]) -> str:
        """Give the saved date. Beside "Date added", a plain "Date" is the page's own."""
        for role in ("saved", "created", "date"):
            if role in self.roles:
                at = self.roles[role][0]
                return row[at] if at < len(row) else ""
        return ""

    def tier_names(self, row: Sequence[str]) -> list[str]:
        return [row[at] if at < len(row) else "" for _, at in sorted(self.tiers.items())]

    def has_any(self, *roles: str) -> bool:
        return any(role in self.roles for role in roles)

    @property
    def lists_pages(self) -> bool:
        return "url" in self.roles


def read_header(row: Sequence[str], *, is_first: bool) -> Columns | None:
    """Read a row as a header. None if it is not one: a title above the header, say."""
    headings = sum(map(bool, row))
    # Further down, a lone "Topics" or "Links" is an item of a list.
    if any(map(is_web, row)) or (headings < 2 and not is_first):
        return None
    columns = _columns_of(row)
    roles = columns.roles
    # "Category" beside "Subcategory" is the first tier.
    if columns.tiers and 1 not in columns.tiers and "classes" in roles:
        columns.tiers[1] = roles.pop("classes")[0]
    uri_is_address = columns.has_any("title", "classes") and not columns.has_any("url", "parent")
    if "uri" in roles and uri_is_address:
        roles["url"] = roles.pop("uri")
    if columns.lists_pages:
        return columns
    # A class has no note apart from its description.
    if "note" in roles:
        roles["description"] = sorted(roles.get("description", []) + roles.pop("note"))
    return columns if _lists_classes(columns, headings) else None


def _columns_of(row: Sequence[str]) -> Columns:
    columns = Columns(len(row))
    for place, heading in enumerate(row):
        plain = re.sub(r"\(.*\)|[\W_]", "", heading[:60].casefold())
        # "Class 1" and "Category 2" are each a further class.
        if plain.startswith(("cl", "cat")):
            plain = plain.rstrip("123456789")
        role = _ROLES.get(plain)
        if tier := _TIER.fullmatch(role or plain):
            columns.tiers[int(tier[1])] = place
        elif label := _LABEL.fullmatch(heading.strip()):
            columns.labels[label[1].lower()] = place
        elif role:
            columns.roles.setdefault(role, []).append(place)
    return columns


def _lists_classes(columns: Columns, headings: int) -> bool:
    """Tell whether a header with no address is that of a class scheme."""
    if len(columns.tiers) > 1:
        return True
    is_named = columns.labels or columns.has_any("name", "title", "classes", "description")
    if is_named and columns.has_any("id", "uri", "parent"):
        return True
    has_only_names = columns.roles.keys() <= {"name", "classes", "description"}
    knows_every_heading = len(columns.roles) == headings
    return columns.has_any("name", "classes") and has_only_names and knows_every_heading
