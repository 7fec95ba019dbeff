"""The first kNN study of Machine Learning in Action: four points in two classes."""

from fastml.book import classify0, create_data_set

points, labels = create_data_set()
for point, label in zip(points.tolist(), labels, strict=True):
    print(f"{label}  {point}")
print(f"[0, 0] is class {classify0([0, 0], points, labels, k=3)}")
