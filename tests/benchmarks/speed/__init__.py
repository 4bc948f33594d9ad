"""ACIRD beside a baseline for each kind of work. Every file here yields its `Ratio`s."""
