- id: hardwon-check
  name: hardwon knowledge check
  description: Fails on a damaged record, a stored secret or a contested claim.
  entry: hardwon knowledge check
  language: python
  files: ^\.hardwon/
  pass_filenames: false
