"""A company's own class of `@kernel_function` methods. Its tools get the drafts and cards of an MCP server's."""
