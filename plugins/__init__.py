"""What specialists can read and do. Nothing here knows the application, a model or Semantic Kernel."""
