from pathlib import Path

from sentiport.benchmark.tables import filled, pages

for path in pages(Path()):
    path.write_text(filled(path.read_text("utf-8"), Path("benchmarks")), "utf-8", newline="\n")
