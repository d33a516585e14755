//! A small plot of a curve against lambda, in Braille dots.

use super::text::number;

const ROWS: usize = 5;
const COLUMNS: usize = 56;
/// The bit of each dot of a Braille character, by its row and column.
const DOTS: [[u32; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];
const BLANK: u32 = 0x2800;

/// Lambda falls from left to right, on a log scale. `marks` name positions in `lambdas`. Empty if there is no curve.
pub fn plot(name: &str, lambdas: &[f64], values: &[f64], marks: &[(usize, &str)]) -> String {
    let mut points: Vec<(f64, f64)> = lambdas.iter().map(|lambda| -lambda.ln()).zip(values.iter().copied()).collect();
    points.retain(|(x, y)| x.is_finite() && y.is_finite());
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    points.dedup_by_key(|point| point.0);
    let [(left, first), _, .., (right, _)] = points[..] else { return String::new() };
    let (low, high) = points.iter().fold((first, first), |(low, high), point| (low.min(point.1), high.max(point.1)));
    // A model that overfits wildly must not flatten the part of the curve that matters.
    let high = if first > low { high.min(first + (first - low)) } else { high };
    if high <= low {
        return String::new();
    }

    let mut cells = [[0; COLUMNS]; ROWS];
    for across in 0..2 * COLUMNS {
        let value = interpolate(&points, left + (right - left) * across as f64 / (2 * COLUMNS - 1) as f64);
        let down = ((high - value) / (high - low) * (4 * ROWS - 1) as f64).round();
        if down >= 0.0 {
            let down = (down as usize).min(4 * ROWS - 1);
            cells[down / 4][across / 2] |= DOTS[down % 4][across % 2];
        }
    }
    let column_of = |lambda: f64| ((-lambda.ln() - left) / (right - left) * (COLUMNS - 1) as f64).round() as usize;
    let marks: Vec<_> = marks.iter().map(|&(at, text)| (column_of(lambdas[at]).min(COLUMNS - 1), text)).collect();

    let mut sides = [const { String::new() }; ROWS];
    (sides[0], sides[ROWS / 2], sides[ROWS - 1]) = (number(high, 3), name.to_owned(), number(low, 3));
    let margin = 2 + sides.iter().map(String::len).fold("lambda".len(), usize::max);
    let dots = |&bits: &u32| char::from_u32(BLANK + bits).filter(|_| bits != 0).unwrap_or(' ');
    let mut lines = vec![String::new()];
    for (side, row) in sides.iter().zip(&cells) {
        lines.push(format!("{side:>margin$} │{}", String::from_iter(row.iter().map(dots))));
    }
    lines.push(format!("{:margin$} └{}", "", axis(&marks)));
    let [start, end] = [left, right].map(|x| number((-x).exp(), 3));
    lines.push(format!("{:>margin$}  {start}{end:>room$}", "lambda", room = COLUMNS - start.len()));
    lines.iter().map(|line| line.trim_end().to_owned() + "\n").collect()
}

fn interpolate(points: &[(f64, f64)], x: f64) -> f64 {
    let after = points.partition_point(|point| point.0 < x).clamp(1, points.len() - 1);
    let ((x0, y0), (x1, y1)) = (points[after - 1], points[after]);
    y0 + (y1 - y0) * (x - x0) / (x1 - x0)
}

/// A tick at each mark. The first of two is named on its left, so that the names never collide.
fn axis(marks: &[(usize, &str)]) -> String {
    let mut axis = vec!['─'; COLUMNS];
    let mut write = |start: usize, text: &str| {
        axis.resize(axis.len().max(start + text.chars().count()), ' ');
        axis[start..].iter_mut().zip(text.chars()).for_each(|(cell, character)| *cell = character);
    };
    match *marks {
        [(first, left), (second, right)] if first > left.len() => {
            write(first - left.len() - 1, &format!("{left} ┴"));
            write(second, &format!("┴ {right}"));
        }
        [(first, left), (second, right)] if second <= first + left.len() + 2 => {
            write(first, &format!("┴ {left}, {right}"))
        }
        _ => marks.iter().for_each(|&(column, text)| write(column, &format!("┴ {text}"))),
    }
    axis.into_iter().collect()
}
