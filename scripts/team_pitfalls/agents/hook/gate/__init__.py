"""What every hook runs. It answers most events alone, and so must import little."""
