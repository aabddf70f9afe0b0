"""`make bench`: every job against its peer or its baseline. Arguments choose jobs by their words."""

import sys
import traceback

from . import battery, commands, confinement, front_ends, loops, reading, speed

failed = False
print("| Job | Size | Touchstone | Baseline | Ratio | Target | Memory |\n|---|---|---|---|---|---|---|")
modules = (front_ends, commands, reading, battery, loops, speed, confinement)
for title, job in (job for module in modules for job in module.jobs()):
    if not sys.argv[1:] or any(set(words.split(",")) <= set(title.split()) for words in sys.argv[1:]):
        try:
            print(f"| {title} | {job()} |", flush=True)
        except Exception, SystemExit:  # noqa: BLE001 (the other jobs still have something to say)
            traceback.print_exc()
            print(f"| {title} | FAILED |", flush=True)
            failed = True
sys.exit(failed)
