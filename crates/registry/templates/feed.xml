<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
  <id>urn:uuid:{{ id }}</id>
  <title>MCP Verdict: grade changes</title>
  <author><name>MCP Verdict</name></author>
  <updated>{{ updated }}</updated>
  <link rel="self" href="{{ address }}"/>
  {%- if let Some(next) = next %}
  <link rel="next" href="{{ next }}"/>
  {%- endif %}
  {%- for item in items %}
  <entry>
    <id>urn:uuid:{{ item.id }}</id>
    <title>{{ item.title }}</title>
    <link href="{{ item.link }}"/>
    <updated>{{ item.at }}</updated>
    <summary>{{ item.summary }}</summary>
  </entry>
  {%- endfor %}
</feed>
