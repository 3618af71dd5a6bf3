{% macro open(words) %}
#block(width: 100%, inset: 10pt, radius: 3pt, stroke: 0.5pt + luma(160), breakable: false)[
#text(size: 0.8em, weight: "bold", fill: luma(80), upper("{{ words("Question")|replace("\\", "\\\\")|replace('"', '\\"') }}"))
{% endmacro %}

{% macro key(words) %}
#line(length: 100%, stroke: 0.5pt + luma(200))
#set text(size: 0.9em)
{% endmacro %}

{% macro close(words) %}
]
{% endmacro %}
