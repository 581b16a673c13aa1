//! Prices for parcels. The tests pass and reach most lines, yet they miss real mistakes.

/// What it costs to send a parcel, in cents.
///
/// ```
/// assert_eq!(shipping::price(500, 2_000), 490);
/// ```
pub fn price(grams: u32, order_cents: u32) -> u32 {
    if order_cents >= 5_000 {
        return 0;
    }
    490 + extra_kilos(grams) * 150
}

fn extra_kilos(grams: u32) -> u32 {
    grams.div_ceil(1_000).saturating_sub(1)
}

/// Whether a parcel fits through a letterbox.
pub fn fits_letterbox(width_mm: u32, height_mm: u32) -> bool {
    width_mm <= 250 && height_mm <= 25
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_further_kilo_costs_more() {
        assert_eq!(price(1_001, 2_000), 640);
        assert_eq!(price(3_000, 2_000), 790);
    }

    #[test]
    fn large_orders_ship_free() {
        assert_eq!(price(3_000, 9_000), 0);
    }
}
