# yaml-language-server: $schema=schemas/sweep.json
# Run it with: evalkit sweep sweep.yaml
builds: [0.31.0, latest]
cases: [cases, schema-with-tools]  # a folder beside this file, and a case from the catalog
