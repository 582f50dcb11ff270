//! The text samples. `generate.py` repeats the first lines and the table for the binary ones.

pub const README: &str = "---
title: Sample Project
tags: [sample]
---

# Sample Project

Juniper is the word to search for.

## Contents

- [A sample document](sample.md)
- [Ideas](notes/ideas.md)
";

pub const IDEAS: &str = "---
title: Ideas
tags: [sample]
---

# Ideas

Juniper is the word to search for. See [[sample]].

## Tasks

- [ ] Plant a Juniper
- [x] Water the Maple
";

pub const SAMPLES: &[(&str, &str)] = &[
    ("sample.txt", TXT),
    ("sample.md", MARKDOWN),
    ("sample.json", JSON),
    ("sample.csv", CSV),
    ("sample.yaml", YAML),
    ("sample.toml", TOML),
    ("sample.xml", XML),
    ("sample.html", HTML),
    ("sample.log", LOG),
    ("sample.sql", SQL),
    ("sample.ipynb", NOTEBOOK),
    ("sample.ics", CALENDAR),
    ("sample.svg", SVG),
    ("sample.py", PYTHON),
    ("sample.js", JAVASCRIPT),
    ("sample.ts", TYPESCRIPT),
    ("src/main.py", PYTHON),
    ("src/index.js", JAVASCRIPT),
    ("src/main.rs", RUST),
    ("src/main.go", GO),
    ("package.json", PACKAGE),
    ("eslint.config.mjs", ESLINT),
    ("tsconfig.json", TSCONFIG),
    ("pyproject.toml", PYPROJECT),
    ("openapi.json", OPENAPI),
];

const TXT: &str = "Hello from the sample file.
The quick brown fox jumps over the lazy dog.
Juniper is the word to search for.
This is the fourth line.
This is the last line.
";

const MARKDOWN: &str = "---
title: Sample Heading
tags: [sample]
---

# Sample Heading

Hello from the sample file.

Juniper is the word to search for.

## List

- Juniper
- Maple

## Table

| name | quantity | price |
|---|---|---|
| Juniper | 3 | 1.5 |
| Maple | 5 | 2.25 |
| Cedar | 7 | 4.0 |
| Willow | 11 | 0.75 |
";

const JSON: &str = r#"{
  "items": [
    {"name": "Juniper", "quantity": 3, "price": 1.5},
    {"name": "Maple", "quantity": 5, "price": 2.25},
    {"name": "Cedar", "quantity": 7, "price": 4.0},
    {"name": "Willow", "quantity": 11, "price": 0.75}
  ]
}
"#;

const CSV: &str = "name,quantity,price
Juniper,3,1.5
Maple,5,2.25
Cedar,7,4.0
Willow,11,0.75
";

const YAML: &str = "items:
  - {name: Juniper, quantity: 3, price: 1.5}
  - {name: Maple, quantity: 5, price: 2.25}
  - {name: Cedar, quantity: 7, price: 4.0}
  - {name: Willow, quantity: 11, price: 0.75}
";

const TOML: &str = r#"items = [
  { name = "Juniper", quantity = 3, price = 1.5 },
  { name = "Maple", quantity = 5, price = 2.25 },
  { name = "Cedar", quantity = 7, price = 4.0 },
  { name = "Willow", quantity = 11, price = 0.75 },
]
"#;

const XML: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<items>
  <item><name>Juniper</name><quantity>3</quantity><price>1.5</price></item>
  <item><name>Maple</name><quantity>5</quantity><price>2.25</price></item>
  <item><name>Cedar</name><quantity>7</quantity><price>4.0</price></item>
  <item><name>Willow</name><quantity>11</quantity><price>0.75</price></item>
</items>
"#;

const HTML: &str = r#"<!DOCTYPE html>
<html lang="en">
<head><meta charset="utf-8"><title>Sample Heading</title></head>
<body>
<h1>Sample Heading</h1>
<p>Hello from the sample file.</p>
<p>Juniper is the word to search for. <a href="sample.txt">Read more</a></p>
<table>
<tr><th>name</th><th>quantity</th><th>price</th></tr>
<tr><td>Juniper</td><td>3</td><td>1.5</td></tr>
<tr><td>Maple</td><td>5</td><td>2.25</td></tr>
<tr><td>Cedar</td><td>7</td><td>4.0</td></tr>
<tr><td>Willow</td><td>11</td><td>0.75</td></tr>
</table>
</body>
</html>
"#;

/// No line reads as a failure, so a reply that quotes the log is not mistaken for one.
const LOG: &str = "2024-01-15T10:00:00Z INFO Started the sample service
2024-01-15T10:00:01Z DEBUG Loaded 4 items
2024-01-15T10:00:02Z WARN Juniper is low in stock
2024-01-15T10:00:03Z INFO Stopped the sample service
";

const SQL: &str =
    "CREATE TABLE IF NOT EXISTS items (id INTEGER PRIMARY KEY, name TEXT, quantity INTEGER, price REAL);
INSERT INTO items (name, quantity, price)
VALUES ('Juniper', 3, 1.5), ('Maple', 5, 2.25), ('Cedar', 7, 4.0), ('Willow', 11, 0.75);
SELECT name, quantity, price FROM items;
";

const NOTEBOOK: &str = r##"{
  "cells": [
    {"cell_type": "markdown", "id": "heading", "metadata": {}, "source": ["# Sample Heading"]},
    {
      "cell_type": "code", "id": "greeting", "metadata": {}, "execution_count": 1,
      "source": ["print(\"Juniper\")"],
      "outputs": [{"output_type": "stream", "name": "stdout", "text": ["Juniper\n"]}]
    }
  ],
  "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}},
  "nbformat": 4,
  "nbformat_minor": 5
}
"##;

const CALENDAR: &str = "BEGIN:VCALENDAR\r\n\
    VERSION:2.0\r\n\
    PRODID:-//Sample//Sample//EN\r\n\
    BEGIN:VEVENT\r\n\
    UID:juniper@sample.example\r\n\
    DTSTAMP:20240115T100000Z\r\n\
    DTSTART:20240115T100000Z\r\n\
    DTEND:20240115T110000Z\r\n\
    SUMMARY:Plant a Juniper\r\n\
    END:VEVENT\r\n\
    END:VCALENDAR\r\n";

const SVG: &str = r#"<svg xmlns="http://www.w3.org/2000/svg" width="64" height="64" viewBox="0 0 64 64">
  <circle cx="32" cy="20" r="16" fill="green"/>
  <text x="12" y="54" font-size="12">Juniper</text>
</svg>
"#;

const PYTHON: &str = r#"def greet(name: str) -> str:
    """Return a greeting."""
    return f"Hello, {name}!"


if __name__ == "__main__":
    print(greet("Juniper"))
"#;

const JAVASCRIPT: &str = r#"function greet(name) {
  return `Hello, ${name}!`;
}

console.log(greet("Juniper"));
"#;

const TYPESCRIPT: &str = r#"export function greet(name: string): string {
  return `Hello, ${name}!`;
}

console.log(greet("Juniper"));
"#;

const RUST: &str = r#"fn greet(name: &str) -> String {
    format!("Hello, {name}!")
}

fn main() {
    println!("{}", greet("Juniper"));
}
"#;

const GO: &str = "package main

import \"fmt\"

func greet(name string) string {
\treturn \"Hello, \" + name + \"!\"
}

func main() {
\tfmt.Println(greet(\"Juniper\"))
}
";

const PACKAGE: &str = r#"{
  "name": "sample",
  "version": "1.0.0",
  "description": "The Juniper sample project",
  "private": true,
  "license": "MIT",
  "main": "src/index.js",
  "scripts": {"start": "node src/index.js", "test": "node sample.js"}
}
"#;

const ESLINT: &str = r#"export default [{ name: "Juniper", rules: { "no-unused-vars": "warn" } }];
"#;

const TSCONFIG: &str = r#"{
  "display": "Juniper",
  "compilerOptions": {"target": "es2020", "strict": true, "noEmit": true},
  "include": ["sample.ts"]
}
"#;

const PYPROJECT: &str = r#"[project]
name = "sample"
version = "1.0.0"
description = "The Juniper sample project"
dependencies = []
"#;

const OPENAPI: &str = r##"{
  "openapi": "3.0.3",
  "info": {"title": "Juniper API", "version": "1.0.0"},
  "servers": [{"url": "http://sample.example"}],
  "paths": {
    "/items": {
      "get": {
        "operationId": "listItems",
        "summary": "List the items",
        "tags": ["items"],
        "responses": {
          "200": {
            "description": "The items",
            "content": {
              "application/json": {
                "schema": {"type": "array", "items": {"$ref": "#/components/schemas/Item"}}
              }
            }
          }
        }
      }
    }
  },
  "components": {
    "schemas": {
      "Item": {
        "type": "object",
        "properties": {
          "name": {"type": "string"},
          "quantity": {"type": "integer"},
          "price": {"type": "number"}
        }
      }
    }
  }
}
"##;
