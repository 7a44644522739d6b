"""Everything that needs torch: the attention network, imitation and PPO."""
