use super::*;

fn number(text: &str) -> Fraction {
    Fraction::parse(text).unwrap()
}

/// Each is checked against a numerator and a denominator that are never cancelled.
#[test]
fn random_expressions_agree_with_school_fractions() {
    let rng = &mut fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let (mut value, mut above, mut below) = (Fraction::ONE, BigInt::one(), BigInt::one());
        for _ in 0..7 {
            let digits = (rng.i64(..) >> rng.u32(..62)) | 1 << rng.u32(..4);
            let places = rng.u32(..12);
            let operand = number(&format!("{digits}e-{places}"));
            let power = BigInt::from(10).pow(places);
            (value, above, below) = match rng.u8(..4) {
                0 => (&value + &operand, above * &power + digits * &below, below * power),
                1 => (&value - &operand, above * &power - digits * &below, below * power),
                2 => (&value * &operand, above * digits, below * power),
                _ => (&value / &operand, above * power, below * digits),
            };
            assert_eq!(value, &Fraction::from(&above) / &Fraction::from(&below));
            assert_eq!(value.floor(10_000), Some(above.div_floor(&below)));
            let nearest = above.to_f64().unwrap() / below.to_f64().unwrap();
            assert!((value.to_f64() - nearest).abs() <= 1e-15 * nearest.abs(), "{value}");
        }
    }
}

#[test]
fn a_double_is_its_shortest_decimal() {
    for text in ["0.1", "-2.5", "0.30000000000000004", "1e-20", "1.5e+300", "5e-07", "0.0"] {
        assert_eq!(Fraction::from_f64(text.parse().unwrap()), Some(number(text)));
        assert_eq!(number(text).to_string(), text);
    }
    assert_eq!(Fraction::from_f64(f64::INFINITY), None);
}

#[test]
fn nothing_underflows_or_rounds_to_one() {
    assert_eq!((&number("2e-300") * &number("3e-300")).to_string(), "6e-600");
    assert_eq!(&Fraction::ONE - &(&Fraction::ONE - &number("1e-400")), number("1e-400"));
    for tiny in ["1e-700", "1e-900000000"].map(number) {
        assert!(&Fraction::ONE - &tiny < Fraction::ONE && &Fraction::ONE + &tiny > Fraction::ONE);
    }
    assert!(number(&format!("0.{}", "9".repeat(3000))) < Fraction::ONE);
    assert_eq!(number(&format!("1.{}", "0".repeat(100_000))), Fraction::ONE);
}

#[test]
fn rounding_keeps_the_distance_from_a_short_decimal() {
    let power = |base: &Fraction, count| (0..count).fold(Fraction::ONE, |all, _| &all * base);
    for short in ["1", "0.5", "-3e20"].map(number) {
        let tinies = [number("1e-700"), number("-3e-3900"), power(&number("0.123"), 250)];
        for tiny in tinies.iter().chain([&(&number("1e-900") / &number("7"))]) {
            let near = &short - tiny;
            assert!(near.is_in_range());
            assert_eq!((&short - &near).to_string(), tiny.to_string());
        }
    }
    let twice = &(&Fraction::ONE - &number("1e-3000")) - &number("1e-20000");
    assert_eq!((&Fraction::ONE - &twice).to_string(), "1e-3000");
    let none_fails = power(&(&Fraction::ONE - &number("1e-50")), 20);
    assert_eq!((&Fraction::ONE - &none_fails).to_string(), "2e-49");
}

#[test]
fn a_complement_too_small_to_keep_is_out_of_range() {
    for tiny in ["1e-4100", "1e-900000000"].map(number) {
        assert!(!(&Fraction::ONE - &tiny).is_in_range());
        assert!((&number("0.5") + &tiny).is_in_range());
    }
    assert_eq!(Fraction::parse(&format!("0.{}", "9".repeat(100_000))), None);
}

#[test]
fn squaring_again_and_again_stays_short() {
    let mut value = &Fraction::ONE - &(&number("1e-9") / &number("3"));
    for _ in 0..30 {
        value = &value * &value;
        assert!(value.bits() <= 2 * EXACT_BITS);
    }
    let expected = (f64::from(1 << 30) * (-1e-9f64 / 3.0).ln_1p()).exp();
    assert!((value.to_f64() - expected).abs() < 1e-15);
}
