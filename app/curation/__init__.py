"""What an operator uses to improve the answers: gaps, approved answers and usage."""
