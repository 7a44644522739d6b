"""Everything that needs torch: the networks, PPO, DQN and imitation."""
