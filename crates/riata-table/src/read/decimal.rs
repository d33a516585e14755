//! Short decimals such as -12.345, which fill most tables, read eight digits at a time with no branch on any of them.

const POWERS: [u64; 9] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];

/// The number that starts `bytes`, and its length. `None` leaves it to the general parser, which would agree.
#[inline]
pub(super) fn short_decimal(bytes: &[u8]) -> Option<(f64, usize)> {
    // Room for a sign, seven digits, a point, eight digits and what follows them.
    let bytes: &[u8; 18] = bytes.first_chunk()?;
    let sign = usize::from(bytes[0] == b'-');
    let (whole, count) = leading_digits(bytes[sign..].first_chunk()?);
    if !(1..8).contains(&count) {
        return None;
    }
    let (mut digits, mut end, mut power) = (whole, sign + count, 1);
    if bytes[end] == b'.' {
        let (fraction, count) = leading_digits(bytes[end + 1..].first_chunk()?);
        power = POWERS[count];
        (digits, end) = (whole * power + fraction, end + 1 + count);
    }
    if matches!(bytes[end], b'0'..=b'9' | b'e' | b'E') {
        return None;
    }
    // Both numbers are below 2^53 and so exact, which makes their quotient correctly rounded (Clinger 1990).
    let size = digits as i64 as f64 / power as i64 as f64;
    Some((f64::from_bits(size.to_bits() | (sign as u64) << 63), end))
}

/// The value of the digits that these bytes start with, and how many they are.
#[inline]
fn leading_digits(bytes: &[u8; 8]) -> (u64, usize) {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let values = u64::from_le_bytes(*bytes) ^ (EACH * u64::from(b'0'));
    let above_nine = (values | values.wrapping_add(EACH * (0x80 - 10))) & (EACH * 0x80);
    let count = above_nine.trailing_zeros() / 8;
    let digits = values.unbounded_shl(64 - 8 * count);
    let pairs = digits.wrapping_mul(10).wrapping_add(digits >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = pairs.wrapping_mul(100).wrapping_add(pairs >> 16) & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000).wrapping_add(fours >> 32) & 0xffff_ffff, count as usize)
}

#[cfg(test)]
mod tests {
    use super::short_decimal;

    #[test]
    fn it_agrees_with_the_general_parser() {
        let (mut random, mut accepted) = (fastrand::Rng::with_seed(0), 0);
        let alphabet = b"00112233445566778899999..-,e/:\n\xff";
        for _ in 0..200_000 {
            let bytes: Vec<u8> = (0..20).map(|_| alphabet[random.usize(..alphabet.len())]).collect();
            let Some((value, length)) = short_decimal(&bytes) else { continue };
            let (expected, expected_length) = fast_float2::parse_partial::<f64, _>(&bytes).unwrap();
            assert_eq!((value.to_bits(), length), (expected.to_bits(), expected_length), "{}", bytes.escape_ascii());
            accepted += 1;
        }
        assert!(accepted > 50_000);
    }
}
