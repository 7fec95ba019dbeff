import re
import sys
import tempfile

from bench.report import markdown
from bench.sweep.cases import all_cases
from bench.sweep.racing import race

if __name__ == "__main__":
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for case in all_cases():
            if re.search("".join(sys.argv[1:]), str(case)):
                results.append(race(case, folder))
                print(*results[-1][1], sep="  ", file=sys.stderr)
    heading = ["Case", "fastml", "Fastest peer", "Its time", "Ratio", "Same answers"]
    print(*markdown([heading, *(row for _, row in sorted(results))]), sep="\n")
