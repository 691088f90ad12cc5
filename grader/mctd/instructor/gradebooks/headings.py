"""What a column holds, as told by its heading, and which row holds the headings."""

import re
import unicodedata
from collections.abc import Sequence
from enum import Enum, auto

# Title rows above the headings are few, so only this many rows are searched.
SEARCHED_ROWS = 50


class Role(Enum):
    ID = auto()
    LOGIN = auto()
    EMAIL = auto()
    NAME = auto()
    GIVEN_NAME = auto()
    FAMILY_NAME = auto()
    # The rest are Moodle's.
    MAXIMUM = auto()
    SCALE = auto()
    CHANGEABLE = auto()


ID_ROLES = (Role.ID, Role.LOGIN, Role.EMAIL)
NAME_ROLES = (Role.NAME, Role.GIVEN_NAME, Role.FAMILY_NAME)

# Row counters ("No.", "序号") are left out on purpose: they would pass for ids.
_HEADINGS = {
    Role.ID: """id, student id, student number, student no, student num, student #, id number, sid,
        uid, uin, user id, sis user id, org defined id, identifier, matriculation number,
        registration number, roll number, roll no, 学号, 學號, 学生学号, 学籍号, 工号, 学工号,
        学生编号, 学生 id, 识别码, 識別碼, 标识符, 学籍番号, matrikelnummer, matrikelnr,
        identifiant, identificador""",
    Role.LOGIN: """username, user, login, login id, sis login id, netid, github, github username,
        用户名, 使用者名稱, 账号, 帐号, benutzername, nom d'utilisateur, nombre de usuario""",
    Role.EMAIL: """email, email address, student email, mail, 邮箱, 电子邮箱, 电子邮件,
        电子邮件地址, email 地址, 電子郵件, e-mail-adresse, courriel,
        adresse de courriel, dirección de correo""",
    Role.NAME: """name, full name, student, student name, 姓名, 学生姓名, 學生姓名, 学生, 全名,
        氏名, vollständiger name, nom complet, nombre completo""",
    Role.GIVEN_NAME: "first name, first, given name, forename, 名, 名字, vorname, prénom, nombre",
    Role.FAMILY_NAME: """last name, last, family name, surname, 姓, 姓氏, nachname, nom, apellido,
        apellidos""",
    Role.MAXIMUM: """maximum grade, 最高成绩, 最高成績, 最高分, 最高分數, 最大評点, 最高評点,
        bestwertung, note maximale, calificación máxima""",
    Role.SCALE: "scale, 等级, 量表, 量尺, skala, barème, escala",
    Role.CHANGEABLE: """grade can be changed, 允许更改成绩, bewertung kann geändert werden,
        la note peut être modifiée, la calificación puede ser cambiada""",
}


def letters(text: str) -> str:
    """What is left to compare once case, width, spaces and punctuation are set aside."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


_ROLES = {letters(word): role for role, words in _HEADINGS.items() for word in words.split(",")}


def role_of(heading: str) -> Role | None:
    """Also reads headings in two languages or with a remark: `学号/工号`, `姓名 (Name)`."""
    if re.search(r"[,;\t|]", heading):  # Several headings, split at the wrong separator.
        return None
    if role := _ROLES.get(letters(heading)):
        return role
    parts = re.findall(r"[\u4e00-\u9fff][\u4e00-\u9fff\s]*|[^\u4e00-\u9fff/]+", heading)
    roles = [_ROLES.get(letters(part)) for part in parts if letters(part)]
    if len(roles) > 1 and all(roles):
        return roles[0]
    # Canvas ends an assignment's title with a number in brackets, which is no remark.
    remarked = re.fullmatch(r"([^(（]+)[(（]\D*[)）]\s*", heading)
    return _ROLES.get(letters(remarked[1])) if remarked else None


def columns_with(headings: Sequence[str], *roles: Role) -> list[int]:
    """The columns that play these roles, in the order of the roles."""
    found = [role_of(heading) for heading in headings]
    return [column for role in roles for column, its in enumerate(found) if its is role]


def heading_row(rows: Sequence[Sequence[str]]) -> tuple[int, int]:
    """The index of the row with the most headings that identify a student, and their number."""
    counts = [len(columns_with(row, *ID_ROLES, *NAME_ROLES)) for row in rows[:SEARCHED_ROWS]]
    most = max(counts, default=0)
    return counts.index(most) if counts else 0, most
