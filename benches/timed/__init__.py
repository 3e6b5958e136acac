"""The programs that `benches.timer` runs, one for each miner."""
