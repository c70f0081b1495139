"""The virtual machine of OSWorld or WindowsAgentArena, which only their runners can reach."""
