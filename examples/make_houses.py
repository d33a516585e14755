"""Writes houses.csv and new_houses.csv beside this file. The houses are invented, and the same on every run."""

import csv
import math
import random
from pathlib import Path

SEED = 7
DISTRICTS = {"Centre": 0.18, "Harbour": 0.0, "Hillside": 0.0, "Old Town": 0.0, "Outskirts": -0.2}


def house(rng: random.Random, number: int) -> dict[str, object]:
    """One house. Its price depends on its area, age, district, garden and distance to a station, and on luck."""
    area = round(rng.lognormvariate(4.7, 0.3))
    age = rng.randrange(90)
    district = rng.choice(list(DISTRICTS))
    garden = rng.random() < 0.45
    station = round(rng.uniform(0.1, 4.0), 1)
    log_price = 12.2 + 0.006 * area - 0.003 * age + DISTRICTS[district] + 0.1 * garden - 0.03 * station
    return {
        "id": number,
        "district": district,
        "area": area,
        # Nearly a copy of the area, so that the lasso has to choose between them.
        "heated_area": round(area * rng.gauss(0.9, 0.035)),
        "age": age if rng.random() > 0.05 else "NA",
        "garden": "yes" if garden else "no",
        "station_km": station,
        "heating": rng.choices(["gas", "heat pump", "oil", "None", ""], [8, 5, 4, 1, 1])[0],
        "door_colour": rng.choice(["blue", "green", "red", "white"]),
        "street_number": rng.randrange(1, 120),
        "price": int(round(math.exp(log_price + rng.gauss(0, 0.1)), -3)),
    }


def write(name: str, rows: list[dict[str, object]], columns: list[str]) -> None:
    """Writes some of the rows' columns."""
    with Path(__file__).with_name(name).open("w", newline="") as file:
        writer = csv.DictWriter(file, columns, extrasaction="ignore", lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


def main() -> None:
    """Writes 400 houses with their prices, and five more without."""
    rng = random.Random(SEED)
    houses = [house(rng, number) for number in range(1, 406)]
    columns = list(houses[0])
    write("houses.csv", houses[:400], columns)
    write("new_houses.csv", houses[400:], columns[:-1])


if __name__ == "__main__":
    main()
