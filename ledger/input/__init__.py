"""What may be written: fields, subjects, references and the capture bar."""
