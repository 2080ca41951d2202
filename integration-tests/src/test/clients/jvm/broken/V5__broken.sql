CREATE TABLE half (id int);
INSERT INTO customer (name) VALUES (NULL);
