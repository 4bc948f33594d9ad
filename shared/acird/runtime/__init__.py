"""What the stages share: the open directory, its workers, and the steps that follow a change."""
