"""CSV, TSV, plain lists and sheets, which `read.py` reads in three steps.

1. `table` splits the text into rows of cells.
2. `matrix`, or else `layout` and `columns`, decide which rows and columns make the table.
3. `parsing` turns those into a map, strictly.
"""
