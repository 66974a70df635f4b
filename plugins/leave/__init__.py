"""Time off: the `leave` specialist's tools, and in `hr` a server that can stand behind them."""
