.PHONY: lint-pitfalls

# In GitHub Actions, each fault becomes an annotation on its line.
lint-pitfalls:
	@sh scripts/pitfalls lint --kb . $(if $(GITHUB_ACTIONS),--format github)
