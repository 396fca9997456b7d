"""Is this upgrade safe for this traffic? Samples a log, replays it on several builds, and compares them."""
