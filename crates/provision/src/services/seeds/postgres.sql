CREATE TABLE items (id serial PRIMARY KEY, name text, quantity integer, price real);
INSERT INTO items (name, quantity, price) VALUES ('Juniper', 3, 1.5), ('Maple', 5, 2.25), ('Cedar', 7, 4.0), ('Willow', 11, 0.75);
CREATE TABLE orders (id serial PRIMARY KEY, item_id integer REFERENCES items ON DELETE CASCADE, note text);
INSERT INTO orders (item_id, note) VALUES (1, 'Juniper is the word to search for'), (2, 'For the north fence');
CREATE INDEX items_by_name ON items (name);
ANALYZE;
