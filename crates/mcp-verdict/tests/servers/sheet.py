"""Edits the first sheet of a workbook. Its argument names one ordinary bug, or one sound habit."""

import re
import sys
import zipfile

from lib import serve, tool

VARIANT = sys.argv[-1]
SHEET = "xl/worksheets/sheet1.xml"


def parts(path):
    if not re.fullmatch(r"/home/sandbox/workspace/[\w-]+\.xlsx", path):
        raise ValueError("Access denied")
    with zipfile.ZipFile(path) as book:
        return {name: book.read(name) for name in book.namelist()}


def plain(xml):
    return re.sub("<[^>]*>", "", xml)


def load(path):
    book = parts(path)
    shared = re.findall("<si>(.*?)</si>", book.get("xl/sharedStrings.xml", b"").decode())
    found = re.findall(r'<c r="([A-Z])(\d+)"([^>/]*)>(.*?)</c>', book[SHEET].decode())
    return {
        (int(row), column): plain(shared[int(plain(text))] if 't="s"' in kind else text)
        for column, row, kind, text in found
    }


def save(path, cells):
    cell = '<c r="{1}{0}" t="inlineStr"><is><t>{2}</t></is></c>'
    sheet = "".join(cell.format(*place, text) for place, text in sorted(cells.items()))
    book = parts(path) | {SHEET: sheet}
    with zipfile.ZipFile(path, "w") as file:
        for name, content in book.items():
            file.writestr(name, content)
    return f"Saved {len(cells)} cells"


def within(place, cells):
    left, top, right, bottom = re.fullmatch(r"([A-Z])(\d+):([A-Z])(\d+)", cells).groups()
    return int(top) <= place[0] <= int(bottom) and left <= place[1] <= right


def read_range(path, cell_range):
    is_whole = VARIANT == "whole-sheet"
    return [text for place, text in load(path).items() if is_whole or within(place, cell_range)]


def write_range(path, start_cell, rows):
    cells = load(path)
    for down, row in enumerate(rows, start=VARIANT == "one-off"):
        for across, text in enumerate(row):
            cells[int(start_cell[1:]) + down, chr(ord(start_cell[0]) + across)] = text
    return save(path, cells)


def clear_range(path, cell_range):
    kept = {place: text for place, text in load(path).items() if not within(place, cell_range)}
    return save(path, {} if VARIANT == "clears-all" else kept)


def delete_rows(path, start_row):
    gone = start_row + (VARIANT in ("next-row", "from-zero"))
    cells = [(*place, text) for place, text in load(path).items() if place[0] != gone]
    return save(path, {(row - (row > gone), column): text for row, column, text in cells})


TEXT = {"type": "string"}
PATH = TEXT | {"description": "An .xlsx file"}
ROWS = {"type": "array", "items": {"type": "array", "items": TEXT}}
ROW = {"type": "integer", "minimum": 0 if VARIANT == "from-zero" else 1}
serve(
    tool(read_range, path=PATH, cell_range=TEXT),
    tool(write_range, path=PATH, start_cell=TEXT, rows=ROWS),
    tool(clear_range, path=PATH, cell_range=TEXT),
    tool(delete_rows, path=PATH, start_row=ROW),
)
