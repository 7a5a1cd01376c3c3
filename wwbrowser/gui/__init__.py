"""The desktop application. No other package imports Qt."""
