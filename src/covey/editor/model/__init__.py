"""What is edited, and how. Nothing here imports imgui."""
