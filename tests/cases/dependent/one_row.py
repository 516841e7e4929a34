"""Every entry is the same dict, so all of them show the last roll."""
import random

rows, row = [], {"roll": 0}
for _ in range(10_000):
    row["roll"] = random.randint(1, 6)
    rows.append(row)
print(sum(row["roll"] for row in rows) / len(rows))
