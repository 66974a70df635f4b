"""Reading Spanish and English: numbers, days, times and periods, for every plugin."""
