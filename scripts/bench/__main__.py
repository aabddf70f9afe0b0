"""`make bench`: every job against its peer or its baseline. Arguments choose jobs by their words."""

import sys

from . import battery, commands, front_ends, loops, reading, speed

print("| Job | Size | Touchstone | Baseline | Ratio | Target | Memory |\n|---|---|---|---|---|---|---|")
for title, job in (job for module in (front_ends, commands, reading, battery, loops, speed) for job in module.jobs()):
    if not sys.argv[1:] or any(set(words.split(",")) <= set(title.split()) for words in sys.argv[1:]):
        print(f"| {title} | {job()} |", flush=True)
