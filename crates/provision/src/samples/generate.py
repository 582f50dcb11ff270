# /// script
# requires-python = ">=3.11"
# dependencies = [
#   "duckdb==1.1.3", "openpyxl", "pillow", "pyarrow",
#   "python-docx>=1.2", "python-pptx", "reportlab",
# ]
# ///
"""Write the binary samples into files/. Run it with `uv run generate.py`.

The text and the table here must agree with those in text.rs.
"""

import math
import sqlite3
import struct
import wave
import zipfile
from contextlib import closing
from datetime import datetime
from pathlib import Path
from typing import Any

import docx
import duckdb
import openpyxl
import pptx
import pyarrow
import pyarrow.parquet
from PIL import Image, ImageDraw
from pptx.util import Inches
from reportlab.pdfgen.canvas import Canvas

AUTHOR = "Sample"
CREATED = datetime(2024, 1, 15, 10, 0)
HEADING = "Sample Heading"
LINES = [
    "Hello from the sample file.",
    "The quick brown fox jumps over the lazy dog.",
    "Juniper is the word to search for.",
]
COLUMNS = ("name", "quantity", "price")
ROWS = [("Juniper", 3, 1.5), ("Maple", 5, 2.25), ("Cedar", 7, 4.0), ("Willow", 11, 0.75)]
TABLE = [COLUMNS, *ROWS]


def fill_table(table: Any) -> None:
    for row, values in enumerate(TABLE):
        for column, value in enumerate(values):
            table.cell(row, column).text = str(value)


def set_properties(properties: Any) -> None:
    properties.title = HEADING
    properties.author = properties.last_modified_by = AUTHOR
    properties.created = properties.modified = CREATED
    properties.comments = ""


def write_xlsx(path: Path) -> None:
    book = openpyxl.Workbook()
    book.remove(book.worksheets[0])
    table, text = book.create_sheet("Sheet1"), book.create_sheet("Sheet2")
    for row in TABLE:
        table.append(row)
    for line in LINES:
        text.append([line])
    book.properties.creator = AUTHOR
    book.save(path)


def write_docx(path: Path) -> None:
    document = docx.Document()
    set_properties(document.core_properties)
    document.add_heading(HEADING, level=1)
    paragraphs = [document.add_paragraph(line) for line in LINES]
    document.add_comment(paragraphs[-1].runs, text="A sample comment.", author=AUTHOR)
    fill_table(document.add_table(len(TABLE), len(COLUMNS), style="Table Grid"))
    document.save(str(path))


def write_pptx(path: Path) -> None:
    deck = pptx.Presentation()
    set_properties(deck.core_properties)
    for title, body in [(HEADING, LINES), ("Sample Table", LINES[-1:])]:
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text = title
        slide.placeholders[1].text = "\n".join(body)
    frame = (Inches(1), Inches(3), Inches(8), Inches(3))
    fill_table(slide.shapes.add_table(len(TABLE), len(COLUMNS), *frame).table)
    deck.save(str(path))


def write_pdf(path: Path) -> None:
    canvas = Canvas(str(path), invariant=True)
    canvas.setTitle(HEADING)
    canvas.setAuthor(AUTHOR)
    table = ["    ".join(map(str, row)) for row in TABLE]
    for title, body in [(HEADING, LINES), ("Sample Table", table)]:
        canvas.bookmarkPage(title)
        canvas.addOutlineEntry(title, title)
        for number, line in enumerate([title, *body]):
            canvas.drawString(72, 760 - 24 * number, line)
        canvas.showPage()
    canvas.save()


def write_image(path: Path) -> None:
    image = Image.new("RGB", (64, 64), "white")
    draw = ImageDraw.Draw(image)
    draw.ellipse((16, 4, 48, 36), fill="green")
    draw.text((14, 44), "Juniper", fill="black")
    image.save(path)


def write_wav(path: Path) -> None:
    rate, pitch = 8000, 440
    tone = [int(12000 * math.sin(math.tau * pitch * n / rate)) for n in range(rate // 2)]
    with wave.open(str(path), "wb") as sound:
        sound.setnchannels(1)
        sound.setsampwidth(2)
        sound.setframerate(rate)
        sound.writeframes(struct.pack(f"<{len(tone)}h", *tone))


def write_zip(path: Path) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        entry = zipfile.ZipInfo("archived.txt", (2024, 1, 15, 10, 0, 0))
        archive.writestr(entry, "\n".join(LINES) + "\n", zipfile.ZIP_DEFLATED)


def write_parquet(path: Path) -> None:
    table = pyarrow.Table.from_pylist([dict(zip(COLUMNS, row, strict=True)) for row in ROWS])
    pyarrow.parquet.write_table(table, path, compression="none")


def write_database(path: Path) -> None:
    path.unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA page_size = 1024")
        database.execute(
            "CREATE TABLE items(id INTEGER PRIMARY KEY, name TEXT, quantity INTEGER, price REAL)"
        )
        database.executemany("INSERT INTO items(name, quantity, price) VALUES (?, ?, ?)", ROWS)
        database.commit()


def write_duckdb(path: Path) -> None:
    """An old release writes it, so that later ones can open it. Small blocks keep it small."""
    path.unlink(missing_ok=True)
    with duckdb.connect() as database:
        database.execute(f"ATTACH '{path}' AS sample (BLOCK_SIZE 16384)")
        database.execute("CREATE TABLE sample.items(name TEXT, quantity INTEGER, price DOUBLE)")
        database.executemany("INSERT INTO sample.items VALUES (?, ?, ?)", ROWS)


def main() -> None:
    writers = {
        "db": write_database,
        "docx": write_docx,
        "duckdb": write_duckdb,
        "gif": write_image,
        "jpg": write_image,
        "parquet": write_parquet,
        "pdf": write_pdf,
        "png": write_image,
        "pptx": write_pptx,
        "wav": write_wav,
        "xlsx": write_xlsx,
        "zip": write_zip,
    }
    for extension, write in writers.items():
        write(Path(__file__).parent / "files" / f"sample.{extension}")


if __name__ == "__main__":
    main()
