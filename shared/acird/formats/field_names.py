"""What a table's heading or a JSON key means, however it is spelled.

To read another product's export, add its names here. If it uses a name in a sense of its own, or
has folders of its own, list it in `products.py` too.
"""

import re
import unicodedata

# For each role, its names in lower case, with no spaces or punctuation.
_NAMES = {
    "url": "url urls link links address webaddress href website weblink hyperlink "
    "網址 网址 連結 链接 鏈接 位址 地址 リンク adresse enlace lien",
    "doi": "doi",
    "isbn": "isbn",
    "title": "title headline linktext 標題 标题 題名 题名 タイトル 제목 titel titre título titolo otsikko",
    "name": "name preflabel classname categoryname iabcategory 名稱 名称 名前 nom nombre nimi",
    "label": "label",
    "description": "description descriptions summary excerpt abstract abstractnote definition "
    "scopenote 描述 說明 说明 摘要 簡介 简介 説明 beschreibung descripción kuvaus",
    "note": "note notes comment comments 備註 备注 筆記 笔记 メモ notiz notizen",
    "highlights": "highlight highlights annotations selection",
    "classes": "class classes category categories folder folders folderpath collection "
    "collections collectionname list lists path classpath categorypath subject subjects topic "
    "topics classid categoryid classuri subjecturi subjecturis 分類 分类 類別 类别 資料夾 文件夹 "
    "主題 主题 カテゴリ カテゴリー フォルダ 분류 kategorie ordner catégorie dossier categoría "
    "categoria carpeta luokka",
    "tags": "tag tags tagnames labels manualtags 標籤 标签 タグ 태그",
    # Tags that nobody filed by, which never become classes.
    "keywords": "keyword keywords automatictags 關鍵字 關鍵詞 关键词 关键字",
    "saved": "saved savedat savedon saveddate datesaved added addedat addedon addeddate dateadded "
    "adddate timeadded bookmarked bookmarkedat 收藏日期 收藏時間 收藏时间 加入日期 加入時間 新增日期 "
    "添加日期 添加时间 儲存日期 保存日期 保存时间",
    "created": "created createdat createdon createddate createdtime datecreated creationdate "
    "建立日期 建立時間 创建日期 创建时间",
    "date": "date datetime time timestamp 日期 時間 时间 日付 datum fecha",
    "text": "text fulltext textcontent sentence 正文 全文 文本 內文 本文 texte texto teksti",
    # Text or HTML: its value tells which.
    "content": "content body 內容 内容",
    "html": "html htmlcontent contenthtml",
    "rejected": "rejected",
    "model_classes": "modelclasses",
    "id": "id uniqueid code iabcode notation 編號 编号",
    "uri": "uri",
    "parent": "parent parents parentid parentcode parenturi broader 上層 上级",
    "depth": "tier level depth",
    "tier2": "subcategory subclass subfolder 子分類 子分类",
    "password": "password loginpassword 密碼 密码 passwort",
}
_ROLES = {name: role for role, names in _NAMES.items() for name in names.split()}
# "Site name" and "article__url" mean what they end with.
_OWNER = re.compile(
    r"^(?:website|site|page|link|article|bookmark|document|doc|item|resource|given|resolved"
    r"|網站|网站|網頁|网页|頁面|页面|文章|書籤|书签|資源|资源|所屬|所属)"
)
_LONGEST_NAME = 60


def plain_name(heading: str) -> str:
    """Put a heading in lower case, without its spaces, punctuation and remarks in brackets."""
    folded = unicodedata.normalize("NFKC", heading[:_LONGEST_NAME]).casefold()
    return re.sub(r"\(.*\)|[\W_]", "", folded)


def role_of(name: str) -> str | None:
    """Give the role of a plain name, or None if ACIRD does not know it."""
    # "Class 1" and "Category 2" are each a further class.
    if name.startswith(("cl", "cat")):
        name = name.rstrip("123456789")
    if role := _ROLES.get(name):
        return role
    rest = _OWNER.sub("", name)
    # A page's path is part of its address, and no class.
    return None if rest == "path" else _ROLES.get(rest)
