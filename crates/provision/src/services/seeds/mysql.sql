CREATE TABLE items (id integer AUTO_INCREMENT PRIMARY KEY, name varchar(200), quantity integer, price double, INDEX (name));
INSERT INTO items (name, quantity, price) VALUES ('Juniper', 3, 1.5), ('Maple', 5, 2.25), ('Cedar', 7, 4.0), ('Willow', 11, 0.75);
CREATE TABLE orders (
  id integer AUTO_INCREMENT PRIMARY KEY, item_id integer, note text,
  FOREIGN KEY (item_id) REFERENCES items (id) ON DELETE CASCADE
);
INSERT INTO orders (item_id, note) VALUES (1, 'Juniper is the word to search for'), (2, 'For the north fence');
