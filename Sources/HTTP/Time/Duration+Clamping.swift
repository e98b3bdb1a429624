extension Duration {
    /// Longer than any wait matters, and short enough that sums and conversions cannot overflow.
    package static let century: Duration = .seconds(Int64(100) * 365 * 86400)

    package init(clampingSeconds seconds: Double) {
        self = seconds > 0 ? .seconds(Swift.min(seconds, Duration.century.seconds)) : .zero
    }

    package var clamped: Duration { Swift.min(Swift.max(self, .zero), .century) }

    package var seconds: Double {
        let parts = clamped.components
        return Double(parts.seconds) + Double(parts.attoseconds) / 1e18
    }

    /// Rounded up, so that a short limit never becomes none.
    package var milliseconds: Int64 {
        let parts = clamped.components
        return parts.seconds * 1000 + (parts.attoseconds + 999_999_999_999_999)
            / 1_000_000_000_000_000
    }

    /// Such as `250 ms` or `1.5 s`.
    package var readable: String {
        if milliseconds < 1000 { return "\(milliseconds) ms" }
        let tenths = (milliseconds + 50) / 100
        return tenths % 10 == 0 ? "\(tenths / 10) s" : "\(tenths / 10).\(tenths % 10) s"
    }
}
