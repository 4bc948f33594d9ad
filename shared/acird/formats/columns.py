"""What a table's headings mean, however they are spelled."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from acird.urls import is_web

_HEADINGS = {
    "url": "url urls link links address webaddress href website pageurl linkurl 網址 网址 連結 链接",
    "title": "title pagetitle 標題 标题",
    "name": "name label preflabel classname categoryname iabcategory 名稱 名称",
    "description": "description descriptions summary excerpt note notes definition scopenote 描述 說明 说明",
    "classes": "class classes category categories folder folders path classpath categorypath subject "
    "subjects topic topics classid categoryid classuri subjecturi 分類 分类 類別 类别",
    "tags": "tag tags 標籤 标签",
    "text": "text content body 內容 内容",
    "html": "html",
    "rejected": "rejected",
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
    """For each role, the places of the columns that have it."""

    width: int
    roles: dict[str, list[int]] = field(default_factory=dict)
    tiers: dict[int, int] = field(default_factory=dict)
    labels: dict[str, int] = field(default_factory=dict)

    def cells(self, row: Sequence[str], role: str) -> list[str]:
        return [row[at] for at in self.roles.get(role, []) if at < len(row) and row[at]]

    def cell(self, row: Sequence[str], *roles: str) -> str:
        return next((cell for role in roles for cell in self.cells(row, role)), "")

    def tier_names(self, row: Sequence[str]) -> list[str]:
        return [row[at] if at < len(row) else "" for _, at in sorted(self.tiers.items())]

    @property
    def lists_pages(self) -> bool:
        return "url" in self.roles


def read_header(row: Sequence[str], *, is_first: bool) -> Columns | None:
    """None if the row is not a header: a title above it, say."""
    # Further down, a lone "Topics" or "Links" is an item of a list.
    if any(map(is_web, row)) or not (is_first or len([*filter(None, row)]) > 1):
        return None
    columns = Columns(len(row))
    for place, heading in enumerate(row):
        plain = re.sub(r"\(.*\)|[\W_]", "", heading[:60].casefold())
        role = _ROLES.get(plain) or _ROLES.get(
            plain.rstrip("123456789") if plain.startswith(("cl", "cat")) else ""
        )
        if tier := _TIER.fullmatch(role or plain):
            columns.tiers[int(tier[1])] = place
        elif label := _LABEL.fullmatch(heading.strip()):
            columns.labels[label[1].lower()] = place
        elif role:
            columns.roles.setdefault(role, []).append(place)
    roles = columns.roles
    if columns.tiers and 1 not in columns.tiers and "classes" in roles:
        columns.tiers[1] = roles.pop("classes")[0]
    if (
        "uri" in roles
        and "url" not in roles
        and "parent" not in roles
        and roles.keys() & {"title", "classes"}
    ):
        roles["url"] = roles.pop("uri")
    is_named = columns.labels or roles.keys() & {"name", "title", "classes", "description"}
    is_scheme: object = len(columns.tiers) > 1 or (
        is_named and roles.keys() & {"id", "uri", "parent"}
    )
    is_scheme = is_scheme or (
        roles.keys() & {"name", "classes"}
        and roles.keys() <= {"name", "classes", "description"}
        and len(roles) == len([*filter(None, row)])
    )
    return columns if columns.lists_pages or is_scheme else None
